CREATE VIEW counted_rubrics AS
SELECT experiment, paper, rubric_id, setting, model, origin, n_criteria,
    1 / count(*) OVER (PARTITION BY experiment, paper, setting, model) AS weight
FROM rubrics
WHERE excluded_reason IS NULL;

COMMENT ON VIEW counted_rubrics IS
    'The rubrics that count towards means, with weights that make each paper count once.';
COMMENT ON COLUMN counted_rubrics.n_criteria IS 'As in rubrics.';
COMMENT ON COLUMN counted_rubrics.weight IS 'One over the number of repeats of this setting and model on this paper.';
