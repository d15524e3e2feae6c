CREATE VIEW leaderboard AS
WITH arms AS (
    SELECT experiment, setting, model, min(origin) AS origin,
        count(DISTINCT paper) FILTER (excluded_reason IS NULL) AS n_papers,
        count(DISTINCT paper) - n_papers AS n_excluded
    FROM rubrics
    WHERE origin <> 'reference'
    GROUP BY experiment, setting, model
), sizes AS (
    SELECT experiment, setting, model, sum(n_criteria * weight) / sum(weight) AS n_criteria
    FROM counted_rubrics
    WHERE n_criteria > 0
    GROUP BY experiment, setting, model
), judged AS (
    SELECT experiment, setting, model, string_agg(DISTINCT judge, ', ' ORDER BY judge) AS judge,
        least(avg(judged_share), avg(reference_judged_share)) AS judged_share
    FROM score_pairs
    WHERE NOT synthetic AND NOT excluded
    GROUP BY experiment, setting, model
), figures AS (
    SELECT s.experiment, setting, model,
        max(n_papers) FILTER (metric = 'pearson') AS n_correlated,
        max(n_undefined) FILTER (metric = 'pearson') AS n_undefined,
        max(n_papers) FILTER (metric = 'f1') AS n_matched,
        max(mean) FILTER (metric = 'pearson') AS pearson,
        max(low) FILTER (metric = 'pearson') AS pearson_low,
        max(high) FILTER (metric = 'pearson') AS pearson_high,
        max(mean) FILTER (metric = 'spearman') AS spearman,
        max(low) FILTER (metric = 'spearman') AS spearman_low,
        max(high) FILTER (metric = 'spearman') AS spearman_high,
        max(mean) FILTER (metric = 'kendall') AS kendall,
        max(low) FILTER (metric = 'kendall') AS kendall_low,
        max(high) FILTER (metric = 'kendall') AS kendall_high,
        max(mean) FILTER (metric = 'bias') AS bias,
        max(low) FILTER (metric = 'bias') AS bias_low,
        max(high) FILTER (metric = 'bias') AS bias_high,
        max(mean) FILTER (metric = 'mae') AS mae,
        max(low) FILTER (metric = 'mae') AS mae_low,
        max(high) FILTER (metric = 'mae') AS mae_high,
        max(mean) FILTER (metric = 'pair_order') AS pair_order,
        max(low) FILTER (metric = 'pair_order') AS pair_order_low,
        max(high) FILTER (metric = 'pair_order') AS pair_order_high,
        max(mean) FILTER (metric = 'same_best') AS same_best,
        max(low) FILTER (metric = 'same_best') AS same_best_low,
        max(high) FILTER (metric = 'same_best') AS same_best_high,
        max(mean) FILTER (metric = 'rouge1') AS rouge1,
        max(low) FILTER (metric = 'rouge1') AS rouge1_low,
        max(high) FILTER (metric = 'rouge1') AS rouge1_high,
        max(mean) FILTER (metric = 'rougeL') AS rougeL,
        max(low) FILTER (metric = 'rougeL') AS rougeL_low,
        max(high) FILTER (metric = 'rougeL') AS rougeL_high,
        max(mean) FILTER (metric = 'precision') AS "precision",
        max(low) FILTER (metric = 'precision') AS precision_low,
        max(high) FILTER (metric = 'precision') AS precision_high,
        max(mean) FILTER (metric = 'recall') AS recall,
        max(low) FILTER (metric = 'recall') AS recall_low,
        max(high) FILTER (metric = 'recall') AS recall_high,
        max(mean) FILTER (metric = 'f1') AS f1,
        max(low) FILTER (metric = 'f1') AS f1_low,
        max(high) FILTER (metric = 'f1') AS f1_high
    FROM summaries s JOIN experiments e USING (experiment)
    WHERE NOT synthetic AND (s.threshold IS NULL OR s.threshold = e.threshold)
    GROUP BY s.experiment, setting, model
)
SELECT experiment, setting, model, origin, coalesce(judged.judge, e.judge) AS judge, judged_share,
    n_papers, n_excluded, n_criteria, e.threshold, figures.* EXCLUDE (experiment, setting, model)
FROM arms
LEFT JOIN experiments e USING (experiment)
LEFT JOIN sizes USING (experiment, setting, model)
LEFT JOIN judged USING (experiment, setting, model)
LEFT JOIN figures USING (experiment, setting, model)
ORDER BY experiment, pearson DESC NULLS LAST, f1 DESC NULLS LAST, setting, model;

COMMENT ON VIEW leaderboard IS
    'The main table: each setting and model against the reference, averaged over repeats and then over papers.';
COMMENT ON COLUMN leaderboard.experiment IS 'The name of the spec.';
COMMENT ON COLUMN leaderboard.setting IS 'As in rubrics.';
COMMENT ON COLUMN leaderboard.model IS 'As in rubrics.';
COMMENT ON COLUMN leaderboard.origin IS 'As in rubrics.';
COMMENT ON COLUMN leaderboard.judge IS 'Who judged. The similarity judge is a weak baseline.';
COMMENT ON COLUMN leaderboard.judged_share IS 'Mean share of the weight that got a pass or a fail: of these rubrics, or of their references if that is less.';
COMMENT ON COLUMN leaderboard.n_papers IS 'Papers with a rubric that counts.';
COMMENT ON COLUMN leaderboard.n_excluded IS 'Papers left out; rubrics.excluded_reason says why.';
COMMENT ON COLUMN leaderboard.n_criteria IS 'Mean criteria a rubric; NULL for a baseline.';
COMMENT ON COLUMN leaderboard.threshold IS 'The cosine threshold of precision, recall and f1.';
COMMENT ON COLUMN leaderboard.n_correlated IS 'Papers behind the correlations. summaries has this for every metric.';
COMMENT ON COLUMN leaderboard.n_undefined IS 'Rubrics whose correlations are undefined, and left out.';
COMMENT ON COLUMN leaderboard.n_matched IS 'Papers behind ROUGE, precision, recall and f1.';
COMMENT ON COLUMN leaderboard.pearson IS 'Pearson correlation of the scores with the reference''s.';
COMMENT ON COLUMN leaderboard.pearson_low IS 'Start of its 95% interval.';
COMMENT ON COLUMN leaderboard.pearson_high IS 'End of its 95% interval.';
COMMENT ON COLUMN leaderboard.spearman IS 'Spearman correlation with them.';
COMMENT ON COLUMN leaderboard.spearman_low IS 'Start of its 95% interval.';
COMMENT ON COLUMN leaderboard.spearman_high IS 'End of its 95% interval.';
COMMENT ON COLUMN leaderboard.kendall IS 'Kendall''s tau-b with them.';
COMMENT ON COLUMN leaderboard.kendall_low IS 'Start of its 95% interval.';
COMMENT ON COLUMN leaderboard.kendall_high IS 'End of its 95% interval.';
COMMENT ON COLUMN leaderboard.bias IS 'Mean score minus the reference''s.';
COMMENT ON COLUMN leaderboard.bias_low IS 'Start of its 95% interval.';
COMMENT ON COLUMN leaderboard.bias_high IS 'End of its 95% interval.';
COMMENT ON COLUMN leaderboard.mae IS 'Mean absolute difference from the reference''s score.';
COMMENT ON COLUMN leaderboard.mae_low IS 'Start of its 95% interval.';
COMMENT ON COLUMN leaderboard.mae_high IS 'End of its 95% interval.';
COMMENT ON COLUMN leaderboard.pair_order IS 'Share of pairs of candidates ordered alike; a tie counts half.';
COMMENT ON COLUMN leaderboard.pair_order_low IS 'Start of its 95% interval.';
COMMENT ON COLUMN leaderboard.pair_order_high IS 'End of its 95% interval.';
COMMENT ON COLUMN leaderboard.same_best IS 'How often its best candidate is the reference''s best.';
COMMENT ON COLUMN leaderboard.same_best_low IS 'Start of its 95% interval.';
COMMENT ON COLUMN leaderboard.same_best_high IS 'End of its 95% interval.';
COMMENT ON COLUMN leaderboard.rouge1 IS 'Mean best ROUGE-1 F-measure of a criterion.';
COMMENT ON COLUMN leaderboard.rouge1_low IS 'Start of its 95% interval.';
COMMENT ON COLUMN leaderboard.rouge1_high IS 'End of its 95% interval.';
COMMENT ON COLUMN leaderboard.rougeL IS 'Mean best ROUGE-L F-measure of a criterion.';
COMMENT ON COLUMN leaderboard.rougeL_low IS 'Start of its 95% interval.';
COMMENT ON COLUMN leaderboard.rougeL_high IS 'End of its 95% interval.';
COMMENT ON COLUMN leaderboard."precision" IS 'Share of criteria that match one of the reference.';
COMMENT ON COLUMN leaderboard.precision_low IS 'Start of its 95% interval.';
COMMENT ON COLUMN leaderboard.precision_high IS 'End of its 95% interval.';
COMMENT ON COLUMN leaderboard.recall IS 'Share of the reference''s criteria that are matched.';
COMMENT ON COLUMN leaderboard.recall_low IS 'Start of its 95% interval.';
COMMENT ON COLUMN leaderboard.recall_high IS 'End of its 95% interval.';
COMMENT ON COLUMN leaderboard.f1 IS 'Harmonic mean of precision and recall, taken per rubric.';
COMMENT ON COLUMN leaderboard.f1_low IS 'Start of its 95% interval.';
COMMENT ON COLUMN leaderboard.f1_high IS 'End of its 95% interval.';
