{% set released = ["pearson", "spearman", "f1"] %}
CREATE VIEW quality_cost AS
WITH RECURSIVE arms AS (
    SELECT experiment, setting, model, count(*) AS n_rubrics,
        row_number() OVER (ORDER BY experiment, setting, model) AS arm
    FROM counted_rubrics
    GROUP BY experiment, setting, model
), members AS (
    SELECT arm, experiment, rubric_id
    FROM counted_rubrics JOIN arms USING (experiment, setting, model)
), lineage AS (
    -- A refined or reviewed rubric also needs the rubric that it was made from.
    SELECT arm, experiment, rubric_id FROM members
    UNION
    SELECT arm, experiment, parent_id
    FROM lineage JOIN rubrics USING (experiment, rubric_id)
    WHERE parent_id IS NOT NULL
), brought AS (
    -- Somebody wrote these, at a cost that no ledger holds.
    SELECT DISTINCT arm FROM lineage JOIN rubrics USING (experiment, rubric_id)
    WHERE origin IN ('imported', 'reference')
), uses AS (
    -- A call that serves several rows counts once. Hashes are quicker to match than the ids.
    SELECT arm, true AS writing, hash(unnest(call_ids)) AS call_hash
    FROM lineage JOIN rubrics USING (experiment, rubric_id)
    UNION
    SELECT arm, false, hash(unnest(call_ids))
    FROM members JOIN scores USING (experiment, rubric_id)
    WHERE NOT synthetic
), totals AS (
    -- One unknown amount makes its sum unknown.
    SELECT arm, writing, count(*) AS n_calls, count(*) - count(cost_usd) AS n_unpriced,
        CASE WHEN count(cost_usd) = count(*) THEN sum(cost_usd) END AS usd,
        CASE WHEN count(input_tokens + output_tokens) = count(*)
            THEN sum(input_tokens + output_tokens) END AS tokens
    FROM uses LEFT JOIN llm_calls ON call_hash = hash(call_id)
    GROUP BY arm, writing
), sizes AS (
    SELECT arm, count(*) AS n_scores
    FROM members JOIN scores USING (experiment, rubric_id)
    WHERE NOT synthetic
    GROUP BY arm
)
SELECT experiment, setting, model, judge, {{ released | join(", ") }}, n_rubrics,
    CASE WHEN arms.arm IN (FROM brought) THEN NULL WHEN w.arm IS NULL THEN 0 ELSE w.usd END
        / n_rubrics AS usd_per_rubric,
    CASE WHEN arms.arm IN (FROM brought) THEN NULL WHEN w.arm IS NULL THEN 0 ELSE w.tokens END
        / n_rubrics AS tokens_per_rubric,
    CASE WHEN j.arm IS NULL THEN 0 ELSE j.usd END / n_scores AS usd_per_score,
    CASE WHEN j.arm IS NULL THEN 0 ELSE j.tokens END / n_scores AS tokens_per_score,
    coalesce(w.n_calls, 0) + coalesce(j.n_calls, 0) AS n_calls,
    coalesce(w.n_unpriced, 0) + coalesce(j.n_unpriced, 0) AS n_unpriced,
    {% for name in metrics if name not in released %}"{{ name }}", {% endfor %}
FROM leaderboard
JOIN arms USING (experiment, setting, model)
LEFT JOIN sizes ON sizes.arm = arms.arm
LEFT JOIN totals w ON w.arm = arms.arm AND w.writing
LEFT JOIN totals j ON j.arm = arms.arm AND NOT j.writing;

COMMENT ON VIEW quality_cost IS
    'What each setting and model would cost on its own, beside its quality. Replayed calls count at the price first paid; distilling the skill does not count.';
{% for name in metrics %}
COMMENT ON COLUMN quality_cost."{{ name }}" IS 'As in leaderboard.';
{% endfor %}
COMMENT ON COLUMN quality_cost.n_rubrics IS 'Rubrics behind the row, repeats included.';
COMMENT ON COLUMN quality_cost.usd_per_rubric IS 'Dollars to write one rubric; NULL when it was imported, or any call''s cost is unknown.';
COMMENT ON COLUMN quality_cost.tokens_per_rubric IS 'Input and output tokens to write one; NULL when any are unknown.';
COMMENT ON COLUMN quality_cost.usd_per_score IS 'Dollars to judge one candidate; NULL when unknown or none was judged.';
COMMENT ON COLUMN quality_cost.tokens_per_score IS 'Tokens to judge one candidate; NULL likewise.';
COMMENT ON COLUMN quality_cost.n_calls IS 'Distinct model calls, to write and to judge.';
COMMENT ON COLUMN quality_cost.n_unpriced IS 'Those whose cost is unknown.';
