CREATE VIEW score_ranges AS
WITH penalised AS (
    -- Penalties need the verdicts; otherwise the score and the share judged say all.
    SELECT experiment, rubric_id, candidate,
        sum(if(verdict = 'pass' OR verdict = 'error' AND share < 0, share, 0))
            / sum(greatest(share, 0)) AS lowest,
        sum(if(verdict = 'pass' OR verdict = 'error' AND share > 0, share, 0))
            / sum(greatest(share, 0)) AS highest
    FROM judgments
    SEMI JOIN (FROM criteria WHERE share < 0) USING (experiment, rubric_id)
    JOIN criteria USING (experiment, rubric_id, criterion_id)
    GROUP BY experiment, rubric_id, candidate
), totals AS (
    -- Below 1 where a branch has only children that weigh 0.
    SELECT experiment, rubric_id, round(sum(greatest(share, 0)), 12) AS total
    FROM criteria GROUP BY ALL
), earned AS (
    SELECT s.*, (1 - judged_share) * if(code_only, 1, coalesce(total, 1)) AS unjudged,
        coalesce(score, 0) * if(errors = 'exclude', 1 - unjudged, 1) AS earned,
        score IS NOT NULL AND judged_share >= coalesce(min_judged, 0) AS ranked
    FROM scores s LEFT JOIN experiments USING (experiment)
    LEFT JOIN totals USING (experiment, rubric_id)
)
SELECT experiment, paper, rubric_id, candidate, synthetic, score, judged_share,
    greatest(0, coalesce(lowest, earned)) AS lowest,
    greatest(0, least(1, coalesce(highest, earned + unjudged))) AS highest, ranked
FROM earned LEFT JOIN penalised USING (experiment, rubric_id, candidate);

COMMENT ON VIEW score_ranges IS
    'What each score could be, once its criteria without a verdict have one.';
COMMENT ON COLUMN score_ranges.candidate IS 'As in scores.';
COMMENT ON COLUMN score_ranges.synthetic IS 'As in scores.';
COMMENT ON COLUMN score_ranges.score IS 'Under the rule in experiments.errors.';
COMMENT ON COLUMN score_ranges.judged_share IS 'As in scores.';
COMMENT ON COLUMN score_ranges.lowest IS 'If all of those go against the candidate.';
COMMENT ON COLUMN score_ranges.highest IS 'If all go its way.';
COMMENT ON COLUMN score_ranges.ranked IS 'It counts in rankings and agreement; see experiments.min_judged.';
