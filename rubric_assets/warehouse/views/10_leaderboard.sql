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
        {% for name in metrics %}
        max(mean) FILTER (metric = '{{ name }}') AS "{{ name }}",
        max(low) FILTER (metric = '{{ name }}') AS {{ name }}_low,
        max(high) FILTER (metric = '{{ name }}') AS {{ name }}_high,
        {% endfor %}
        {% for name in metrics %}
        max(n_papers) FILTER (metric = '{{ name }}') AS {{ name }}_papers,
        {% endfor %}
    FROM summaries s JOIN experiments e USING (experiment)
    WHERE NOT synthetic AND (s.threshold IS NULL OR s.threshold = e.threshold)
    GROUP BY s.experiment, setting, model
)
SELECT experiment, setting, model, origin, coalesce(judged.judge, e.judge) AS judge, judged_share,
    n_papers, n_excluded, n_criteria, e.threshold, figures.* EXCLUDE (experiment, setting, model),
    EXISTS (
        FROM methods m WHERE mixed AND m.experiment = arms.experiment
            AND coalesce(m.setting, arms.setting) = arms.setting
    ) AS mixed_methods
FROM arms
LEFT JOIN experiments e USING (experiment)
LEFT JOIN sizes USING (experiment, setting, model)
LEFT JOIN judged USING (experiment, setting, model)
LEFT JOIN figures USING (experiment, setting, model)
ORDER BY experiment, {% for name in ranked_by %}"{{ name }}" DESC NULLS LAST, {% endfor %}setting, model;

COMMENT ON VIEW leaderboard IS
    'The main table: each setting and model against the reference, averaged over repeats and then over papers.';
COMMENT ON COLUMN leaderboard.judged_share IS 'Mean share of the weight that got a pass or a fail: of these rubrics, or of their references if that is less.';
COMMENT ON COLUMN leaderboard.n_papers IS 'Papers with a rubric that counts.';
COMMENT ON COLUMN leaderboard.n_excluded IS 'Papers left out; rubrics.excluded_reason says why.';
COMMENT ON COLUMN leaderboard.n_criteria IS 'Mean criteria a rubric; NULL for a baseline.';
COMMENT ON COLUMN leaderboard.threshold IS 'The cosine threshold of precision, recall and f1.';
COMMENT ON COLUMN leaderboard.n_correlated IS 'Papers behind the correlations.';
COMMENT ON COLUMN leaderboard.n_undefined IS 'Rubrics whose correlations are undefined, and left out.';
COMMENT ON COLUMN leaderboard.n_matched IS 'Papers behind ROUGE, precision, recall and f1.';
COMMENT ON COLUMN leaderboard.mixed_methods IS 'More than one method made its rubrics, or the verdicts; see methods.';
{% for name, metric in metrics.items() %}
COMMENT ON COLUMN leaderboard."{{ name }}" IS {{ metric.meaning | literal }};
COMMENT ON COLUMN leaderboard.{{ name }}_low IS 'Start of its 95% interval.';
COMMENT ON COLUMN leaderboard.{{ name }}_high IS 'End of its 95% interval.';
COMMENT ON COLUMN leaderboard.{{ name }}_papers IS 'Papers behind {{ name }}.';
{% endfor %}
