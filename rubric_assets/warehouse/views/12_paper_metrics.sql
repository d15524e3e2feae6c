CREATE VIEW paper_metrics AS
SELECT experiment, paper, setting, model, metric, threshold, synthetic, excluded,
    avg(value) AS value, stddev_samp(value) AS repeat_sd, count(value) AS n_repeats,
    count(undefined_reason) AS n_undefined, min(undefined_reason) AS undefined_reason
FROM metrics
GROUP BY experiment, paper, setting, model, metric, threshold, synthetic, excluded;

COMMENT ON VIEW paper_metrics IS
    'Each metric on each paper, averaged over repeats: the values behind the means.';
COMMENT ON COLUMN paper_metrics.metric IS 'As in metrics.';
COMMENT ON COLUMN paper_metrics.threshold IS 'The cosine threshold of a semantic metric.';
COMMENT ON COLUMN paper_metrics.synthetic IS 'True for the damage ladder, which is reported apart.';
COMMENT ON COLUMN paper_metrics.excluded IS 'Left out of headline means.';
COMMENT ON COLUMN paper_metrics.value IS 'Mean of the repeats that have a value.';
COMMENT ON COLUMN paper_metrics.repeat_sd IS 'Standard deviation between them.';
COMMENT ON COLUMN paper_metrics.n_repeats IS 'Repeats that have a value.';
COMMENT ON COLUMN paper_metrics.n_undefined IS 'Repeats that have none.';
COMMENT ON COLUMN paper_metrics.undefined_reason IS 'Why one of those has none.';
