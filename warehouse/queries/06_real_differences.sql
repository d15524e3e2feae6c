-- Which differences between settings are beyond noise, and what would the others take?
SELECT experiment, setting_a, model_a, setting_b, model_b, n_papers, difference, low, high,
    p_adjusted, significant, papers_needed, judge
FROM comparisons JOIN experiments USING (experiment)
WHERE metric = 'pearson'
ORDER BY experiment, p_adjusted, difference DESC;
