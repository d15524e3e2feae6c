-- What do the example, the scaffold and the skill each add?
-- Where `crossed` is false, the effect is known only on top of the other setting in `contrasts`.
SELECT experiment, metric, model, ingredient, effect, low, high, p_adjusted, n_papers, crossed,
    contrasts, judge
FROM effects JOIN experiments USING (experiment)
WHERE metric IN ('pearson', 'f1')
ORDER BY experiment, metric DESC, model, ingredient;
