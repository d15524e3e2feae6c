-- Which scores rest on missing verdicts, or on passes with no citation that holds?
WITH unsupported AS (
    SELECT experiment, rubric_id, candidate, count(*) AS n
    FROM judgments
    WHERE unsupported
    GROUP BY ALL
)
SELECT experiment, rubric_id, candidate, score, judged_share, n_errors,
    coalesce(n, 0) AS n_unsupported, judge
FROM scores LEFT JOIN unsupported USING (experiment, rubric_id, candidate)
WHERE judged_share < 1 OR n > 0
ORDER BY experiment, judged_share, n_unsupported DESC, rubric_id, candidate;
