CREATE VIEW judge_costs AS
WITH calls AS (
    SELECT DISTINCT experiment, judge_name, judge, unnest(call_ids) AS call_id FROM judge_scores
), used AS (
    SELECT c.experiment, judge_name, count(*) AS n_calls,
        CASE WHEN count(input_tokens) = count(*) THEN sum(input_tokens)::BIGINT END AS input_tokens,
        CASE WHEN count(output_tokens) = count(*) THEN sum(output_tokens)::BIGINT END AS output_tokens,
        CASE WHEN count(cost_usd) = count(*) THEN sum(cost_usd) END AS cost_usd
    FROM calls c LEFT JOIN llm_calls USING (call_id)
    GROUP BY c.experiment, judge_name
)
SELECT experiment, judge_name, judge, coalesce(n_calls, 0) AS n_calls, input_tokens, output_tokens,
    CASE WHEN n_calls IS NULL THEN 0 ELSE cost_usd END AS cost_usd
FROM (SELECT DISTINCT experiment, judge_name, judge FROM judge_scores)
LEFT JOIN used USING (experiment, judge_name);

COMMENT ON VIEW judge_costs IS 'What each of several judges took, whoever paid for the calls.';
COMMENT ON COLUMN judge_costs.judge_name IS 'As in judge_scores.';
COMMENT ON COLUMN judge_costs.judge IS 'As in judge_scores.';
COMMENT ON COLUMN judge_costs.n_calls IS 'Distinct calls behind its scores.';
COMMENT ON COLUMN judge_costs.input_tokens IS 'NULL if any call''s are unknown.';
COMMENT ON COLUMN judge_costs.output_tokens IS 'NULL if any call''s are unknown.';
COMMENT ON COLUMN judge_costs.cost_usd IS 'NULL if any call''s is unknown.';
