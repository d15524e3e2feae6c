-- On which topics do generated rubrics agree with the reference least?
SELECT experiment, topic, setting, model, judge, count(value) AS n_papers,
    sum(n_undefined) AS n_undefined, avg(value) AS pearson
FROM paper_metrics
JOIN papers USING (experiment, paper)
JOIN experiments USING (experiment)
WHERE metric = 'pearson' AND NOT synthetic AND NOT excluded
GROUP BY ALL
ORDER BY experiment, topic, pearson DESC NULLS LAST;
