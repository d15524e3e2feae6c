CREATE VIEW score_pairs AS
WITH reference AS (
    SELECT experiment, paper, candidate, synthetic, score, judged_share
    FROM scores JOIN rubrics USING (experiment, paper, rubric_id)
    WHERE origin = 'reference'
)
SELECT experiment, paper, rubric_id, setting, model, repeat, candidate, synthetic,
    excluded_reason IS NOT NULL AS excluded, judge, s.score, s.judged_share,
    reference.score AS reference_score, reference.judged_share AS reference_judged_share
FROM scores s
JOIN rubrics USING (experiment, paper, rubric_id)
LEFT JOIN reference USING (experiment, paper, candidate, synthetic)
WHERE origin <> 'reference';

COMMENT ON VIEW score_pairs IS
    'Each score beside the score that the paper''s reference gives the same candidate.';
COMMENT ON COLUMN score_pairs.candidate IS 'As in candidates.';
COMMENT ON COLUMN score_pairs.synthetic IS 'True for the damage ladder, which is reported apart.';
COMMENT ON COLUMN score_pairs.excluded IS 'Left out of headline means.';
COMMENT ON COLUMN score_pairs.score IS 'Under this rubric or baseline.';
COMMENT ON COLUMN score_pairs.judged_share IS 'Share of this rubric''s weight that was judged.';
COMMENT ON COLUMN score_pairs.reference_score IS 'Under the reference; NULL without one.';
COMMENT ON COLUMN score_pairs.reference_judged_share IS 'Share of the reference''s weight that was judged.';
