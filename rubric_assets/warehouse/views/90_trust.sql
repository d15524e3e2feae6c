CREATE VIEW trust AS
SELECT f.experiment, f.paper, f.rubric_id, r.setting, r.model, r.repeat, r.origin, f.judge,
       f.figure, f.value, f.low, f.high, f.n, f.undefined_reason,
       judged.original_score, judged.judged_share, judged.exact,
       reference.value AS reference_value,
       reference.low AS reference_low,
       reference.high AS reference_high
FROM trust_figures f
JOIN rubrics r USING (experiment, paper, rubric_id)
LEFT JOIN (
    SELECT experiment, rubric_id, min(judged_share) AS judged_share,
           arg_max(original_score, judged_share) AS original_score, max(n_not_asked) = 0 AS exact
    FROM variant_scores GROUP BY experiment, rubric_id
) judged USING (experiment, rubric_id)
LEFT JOIN (
    SELECT t.* FROM trust_figures t JOIN rubrics USING (experiment, paper, rubric_id)
    WHERE origin = 'reference'
) reference USING (experiment, paper, figure);

COMMENT ON VIEW trust IS 'Each rubric''s trust figures, beside the reference''s under the same judge. They rate rubric and judge together. Do not rank rubrics by the rating: in our test it did not reliably put an expert''s rubric above a generic one.';
COMMENT ON COLUMN trust.figure IS 'rating, detection, ladder and separation (higher is better); drift and readme_only (lower is better). See trust_figures.';
COMMENT ON COLUMN trust.value IS 'NULL when undefined.';
COMMENT ON COLUMN trust.low IS 'Lower end of the 95% interval.';
COMMENT ON COLUMN trust.high IS 'Upper end of the 95% interval.';
COMMENT ON COLUMN trust.n IS 'Variants behind the value; criteria for readme_only.';
COMMENT ON COLUMN trust.undefined_reason IS 'Why the value is NULL.';
COMMENT ON COLUMN trust.original_score IS 'The good repository''s score. Near 0, damage has little left to lower.';
COMMENT ON COLUMN trust.judged_share IS 'The least share of the rubric''s weight that was judged on any variant.';
COMMENT ON COLUMN trust.exact IS 'Every criterion whose evidence changed was judged again. If not, detection and drift may be understated.';
COMMENT ON COLUMN trust.reference_value IS 'The same figure for the paper''s reference rubric; NULL without one.';
COMMENT ON COLUMN trust.reference_low IS 'Lower end of the reference''s interval.';
COMMENT ON COLUMN trust.reference_high IS 'Upper end of the reference''s interval.';

CREATE VIEW unnoticed_changes AS
SELECT s.experiment, s.paper, s.rubric_id, r.setting, r.model, s.variant, v.kind, v.description,
       s.judged_share, s.n_not_asked, len(reference.worse) > 0 AS reference_noticed
FROM variant_scores s
JOIN variants v USING (experiment, paper, variant)
JOIN rubrics r USING (experiment, paper, rubric_id)
LEFT JOIN (
    SELECT t.* FROM variant_scores t JOIN rubrics USING (experiment, paper, rubric_id)
    WHERE origin = 'reference' AND t.score IS NOT NULL
) reference USING (experiment, paper, variant)
WHERE v.role = 'harmful' AND s.score IS NOT NULL AND len(s.worse) = 0;

COMMENT ON VIEW unnoticed_changes IS 'Harmful changes that turned no criterion of a rubric against the repository.';
COMMENT ON COLUMN unnoticed_changes.variant IS 'Joins to variants and variant_edits.';
COMMENT ON COLUMN unnoticed_changes.kind IS 'The kind of change.';
COMMENT ON COLUMN unnoticed_changes.description IS 'What was done, and where.';
COMMENT ON COLUMN unnoticed_changes.judged_share IS 'Share of the rubric''s weight that was judged; below 1, a criterion without a verdict might have noticed.';
COMMENT ON COLUMN unnoticed_changes.n_not_asked IS 'Criteria that were not judged again, as the change lay far down their evidence; one might have noticed.';
COMMENT ON COLUMN unnoticed_changes.reference_noticed IS 'Whether the reference noticed it under the same judge; NULL without one.';
