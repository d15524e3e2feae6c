CREATE VIEW category_mix AS
WITH counts AS (
    SELECT experiment, rubric_id, category, count(*) AS n,
        count(*) FILTER (category_inferred) AS n_inferred,
        sum(abs(share)) / sum(sum(abs(share))) OVER (PARTITION BY experiment, rubric_id) AS by_weight
    FROM criteria
    GROUP BY experiment, rubric_id, category
), built_in(category) AS (
    VALUES ('Code Development'), ('Code Execution'), ('Result Analysis')
), kinds AS (
    -- An experiment with no category of its own has a row for each built-in one.
    SELECT experiment, category FROM counts
    UNION
    SELECT experiment, category FROM built_in, (
        SELECT experiment FROM counts GROUP BY experiment
        HAVING bool_and(category IN (FROM built_in))
    )
)
SELECT experiment, setting, model, min(origin) AS origin, topic,
    bool_or(topic_inferred) AS topic_inferred, category, count(DISTINCT paper) AS n_papers,
    sum(coalesce(n, 0))::BIGINT AS n_criteria, sum(coalesce(n_inferred, 0))::BIGINT AS n_inferred,
    sum(coalesce(n, 0) / r.n_criteria * weight) / sum(weight) AS count_share,
    sum(coalesce(by_weight, 0) * weight) / sum(weight) AS weight_share
FROM counted_rubrics r
JOIN papers USING (experiment, paper)
JOIN kinds USING (experiment)
LEFT JOIN counts USING (experiment, rubric_id, category)
WHERE r.n_criteria > 0
GROUP BY experiment, setting, model, topic, category;

COMMENT ON VIEW category_mix IS
    'Paper topic by kind of criterion, by count and by weight, the reference among the settings. Each paper counts once.';
COMMENT ON COLUMN category_mix.topic IS 'As in papers.';
COMMENT ON COLUMN category_mix.topic_inferred IS 'True when the topic of any of these papers was guessed.';
COMMENT ON COLUMN category_mix.category IS 'As in criteria.';
COMMENT ON COLUMN category_mix.n_papers IS 'Papers behind the row.';
COMMENT ON COLUMN category_mix.n_criteria IS 'Criteria of this kind, over all rubrics.';
COMMENT ON COLUMN category_mix.n_inferred IS 'Those whose kind was guessed from their text.';
COMMENT ON COLUMN category_mix.count_share IS 'Mean share of a rubric''s criteria that are of this kind.';
COMMENT ON COLUMN category_mix.weight_share IS 'Mean share of a rubric''s weight on this kind.';
