-- Where do the systems fall short: writing the code, running it, or matching the results?
-- The share of the reference's criteria that pass, without penalties and judge's errors.
WITH by_paper AS (
    SELECT experiment, paper, system, judge, category,
        avg((verdict = 'pass')::INT) FILTER (verdict <> 'error') AS pass_rate,
        count(*) FILTER (verdict = 'error') AS n_errors
    FROM judgments
    JOIN rubrics USING (experiment, paper, rubric_id)
    JOIN criteria USING (experiment, paper, rubric_id, criterion_id)
    JOIN scores s USING (experiment, paper, rubric_id, candidate)
    JOIN candidates USING (experiment, paper, candidate)
    WHERE origin = 'reference' AND share > 0 AND NOT s.synthetic
    GROUP BY ALL
)
SELECT experiment, system, category, judge, count(pass_rate) AS n_papers,
    avg(pass_rate) AS pass_rate, sum(n_errors) AS n_errors
FROM by_paper
GROUP BY ALL
ORDER BY ALL;
