CREATE VIEW threshold_sensitivity AS
SELECT experiment, metric, threshold, setting, model, mean, low, high, n_papers,
    rank() OVER (PARTITION BY experiment, metric, threshold ORDER BY round(mean, 12) DESC) AS place
FROM summaries
WHERE threshold IS NOT NULL AND mean IS NOT NULL;

COMMENT ON VIEW threshold_sensitivity IS
    'The semantic metrics at each cosine threshold, and whether the order of settings holds.';
COMMENT ON COLUMN threshold_sensitivity.metric IS 'As in metrics.';
COMMENT ON COLUMN threshold_sensitivity.threshold IS 'The cosine threshold of a semantic metric.';
COMMENT ON COLUMN threshold_sensitivity.mean IS 'Mean over papers.';
COMMENT ON COLUMN threshold_sensitivity.low IS 'Start of the 95% interval over papers.';
COMMENT ON COLUMN threshold_sensitivity.high IS 'End of that interval.';
COMMENT ON COLUMN threshold_sensitivity.n_papers IS 'Papers behind the row.';
COMMENT ON COLUMN threshold_sensitivity.place IS '1 for the best setting on this metric at this threshold.';
