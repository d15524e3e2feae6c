CREATE VIEW side_by_side AS
WITH links AS (
    SELECT experiment, paper, rubric_id, label, similarity, paired,
        CASE WHEN side = 'rubric' THEN criterion_id WHEN label <> 'missed' THEN counterpart_id END
            AS criterion_id,
        CASE WHEN side = 'reference' THEN criterion_id WHEN label <> 'extra' THEN counterpart_id END
            AS reference_criterion_id
    FROM matches
    WHERE side = 'rubric' OR NOT paired
), reference AS (
    SELECT experiment, paper, criterion_id AS reference_criterion_id, position, text, importance,
        category, share
    FROM criteria JOIN rubrics USING (experiment, paper, rubric_id)
    WHERE origin = 'reference'
), covered AS (
    SELECT experiment, rubric_id, criterion_id AS reference_criterion_id,
        noticed AS reference_noticed
    FROM coverage WHERE side = 'reference'
), supported AS (
    SELECT experiment, rubric_id, criterion_id, noticed FROM coverage WHERE side = 'rubric'
)
SELECT experiment, paper, rubric_id, setting, model, label, similarity, paired,
    criterion_id, c.text, c.importance, c.category, c.share,
    reference_criterion_id, r.position AS reference_position, r.text AS reference_text,
    r.importance AS reference_importance, r.category AS reference_category,
    r.share AS reference_share, reference_noticed, noticed AS supported
FROM links
JOIN rubrics USING (experiment, paper, rubric_id)
LEFT JOIN criteria c USING (experiment, paper, rubric_id, criterion_id)
LEFT JOIN reference r USING (experiment, paper, reference_criterion_id)
LEFT JOIN covered USING (experiment, rubric_id, reference_criterion_id)
LEFT JOIN supported USING (experiment, rubric_id, criterion_id);

COMMENT ON VIEW side_by_side IS
    'A rubric beside its reference: a row for each pair of criteria that match, and for each that has no match.';
COMMENT ON COLUMN side_by_side.label IS 'matched; split (several for one of the reference); merged (one for several); missed; extra.';
COMMENT ON COLUMN side_by_side.similarity IS 'Cosine of the two; for missed and extra, with the nearest criterion.';
COMMENT ON COLUMN side_by_side.paired IS 'The two are partners in the one-to-one matching.';
COMMENT ON COLUMN side_by_side.criterion_id IS 'The rubric''s criterion; NULL when missed.';
COMMENT ON COLUMN side_by_side.text IS 'Its text.';
COMMENT ON COLUMN side_by_side.importance IS 'Its importance.';
COMMENT ON COLUMN side_by_side.category IS 'Its kind.';
COMMENT ON COLUMN side_by_side.share IS 'Its share of the score.';
COMMENT ON COLUMN side_by_side.reference_criterion_id IS 'The reference''s criterion; NULL when extra.';
COMMENT ON COLUMN side_by_side.reference_position IS 'Its order in the reference.';
COMMENT ON COLUMN side_by_side.reference_text IS 'Its text.';
COMMENT ON COLUMN side_by_side.reference_importance IS 'Its importance.';
COMMENT ON COLUMN side_by_side.reference_category IS 'Its kind.';
COMMENT ON COLUMN side_by_side.reference_share IS 'Its share of the score.';
COMMENT ON COLUMN side_by_side.reference_noticed IS 'The rubric would notice a breach of it, as a model reads them; NULL if not asked. See coverage.';
COMMENT ON COLUMN side_by_side.supported IS 'The reference would notice a breach of the rubric''s criterion; NULL if not asked.';
