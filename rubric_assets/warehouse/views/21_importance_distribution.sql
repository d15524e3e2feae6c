CREATE VIEW importance_distribution AS
WITH counts AS (
    SELECT experiment, rubric_id, importance, count(*) AS n
    FROM criteria
    GROUP BY experiment, rubric_id, importance
), each_rubric AS (
    SELECT experiment, paper, setting, model, origin, importance, weight,
        coalesce(n, 0) AS n, coalesce(n, 0) / n_criteria AS share
    FROM counted_rubrics
    CROSS JOIN range(1, 6) levels(importance)
    LEFT JOIN counts USING (experiment, rubric_id, importance)
    WHERE n_criteria > 0
), reference AS (
    SELECT experiment, paper, importance, share AS reference_share
    FROM each_rubric
    WHERE origin = 'reference'
)
SELECT experiment, setting, model, min(origin) AS origin, importance,
    count(DISTINCT paper) AS n_papers, sum(n)::BIGINT AS n_criteria,
    sum(share * weight) / sum(weight) AS share,
    sum(reference_share * weight) / sum(weight) FILTER (reference_share IS NOT NULL)
        AS reference_share
FROM each_rubric LEFT JOIN reference USING (experiment, paper, importance)
GROUP BY experiment, setting, model, importance;

COMMENT ON VIEW importance_distribution IS
    'The share of criteria at each importance, beside the reference''s on the same papers. Each paper counts once.';
COMMENT ON COLUMN importance_distribution.importance IS '1 to 5. For a tree or points it is derived from the weights.';
COMMENT ON COLUMN importance_distribution.n_papers IS 'Papers behind the row.';
COMMENT ON COLUMN importance_distribution.n_criteria IS 'Criteria at this importance, over all rubrics.';
COMMENT ON COLUMN importance_distribution.share IS 'Mean share of a rubric''s criteria at this importance.';
COMMENT ON COLUMN importance_distribution.reference_share IS 'The same for the references of those papers that have one.';
