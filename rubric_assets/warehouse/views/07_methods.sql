CREATE VIEW methods AS
WITH made AS (
    SELECT experiment, cell, setting || ' rubrics' AS made, setting, method FROM rubrics
    UNION ALL
    SELECT s.experiment, s.cell,
        CASE WHEN r.origin = 'baseline' THEN r.setting || ' ratings' ELSE 'verdicts' END,
        CASE WHEN r.origin = 'baseline' THEN r.setting END, s.method
    FROM scores s JOIN rubrics r USING (experiment, rubric_id)
    UNION ALL
    SELECT DISTINCT experiment, cell, 'readings', NULL, method FROM coverage
)
SELECT experiment, made, setting, made.method, count(*) AS n,
    count(*) FILTER (cells.outdated) AS n_outdated,
    count(*) OVER (PARTITION BY experiment, made) > 1 AS mixed
FROM made LEFT JOIN cells USING (experiment, cell)
WHERE made.method IS NOT NULL
GROUP BY experiment, made, setting, made.method
ORDER BY ALL;

COMMENT ON VIEW methods IS 'Which methods made the current rubrics and verdicts.';
COMMENT ON COLUMN methods.experiment IS 'The name of the spec.';
COMMENT ON COLUMN methods.made IS 'The rubrics of one setting, the ratings of a baseline, verdicts, or the readings behind covered.';
COMMENT ON COLUMN methods.setting IS 'As in rubrics; NULL for verdicts and readings.';
COMMENT ON COLUMN methods.method IS 'The prompts and rules, as a name and a hash.';
COMMENT ON COLUMN methods.n IS 'Rubrics or scores.';
COMMENT ON COLUMN methods.n_outdated IS 'Those that `--upgrade` would redo.';
COMMENT ON COLUMN methods.mixed IS 'Another method made some of the same kind.';
