-- How much of a rubric's weight lies on criteria that every candidate passes, or none does?
-- Such criteria move all scores alike, so they cannot rank candidates. Each paper counts once.
-- Weights are those of the whole rubric: a tree that is judged `code_only` scores by others.
WITH by_criterion AS (
    SELECT experiment, rubric_id, criterion_id, avg((verdict = 'pass')::INT) AS pass_rate
    FROM judgments
    WHERE verdict <> 'error'
    GROUP BY ALL
    HAVING count(*) > 1
), by_rubric AS (
    SELECT experiment, rubric_id,
        sum(if(pass_rate = 1, abs(share), 0)) / sum(abs(share)) AS all_pass,
        sum(if(pass_rate = 0, abs(share), 0)) / sum(abs(share)) AS all_fail
    FROM by_criterion JOIN criteria USING (experiment, rubric_id, criterion_id)
    GROUP BY ALL
    HAVING sum(abs(share)) > 0
)
SELECT experiment, setting, model, judge, count(DISTINCT paper) AS n_papers,
    sum(all_pass * weight) / sum(weight) AS all_pass,
    sum(all_fail * weight) / sum(weight) AS all_fail
FROM by_rubric
JOIN counted_rubrics USING (experiment, rubric_id)
JOIN experiments USING (experiment)
GROUP BY ALL
ORDER BY ALL;
