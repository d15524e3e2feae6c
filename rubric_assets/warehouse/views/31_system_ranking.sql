CREATE VIEW system_ranking AS
WITH each_paper AS (
    SELECT experiment, setting, model, judge, system, paper,
        avg(score) FILTER (judged_share >= coalesce(min_judged, 0)) AS score,
        avg(judged_share) AS judged_share
    FROM scores s
    LEFT JOIN (SELECT experiment, min_judged FROM experiments) USING (experiment)
    JOIN counted_rubrics USING (experiment, paper, rubric_id)
    JOIN candidates USING (experiment, paper, candidate)
    WHERE NOT s.synthetic
    GROUP BY experiment, setting, model, judge, system, paper
)
SELECT experiment, setting, model, judge, system,
    CASE WHEN count(score) > 0 THEN rank() OVER (
        PARTITION BY experiment, setting, model, judge ORDER BY round(avg(score), 12) DESC NULLS LAST
    ) END AS place,
    avg(score) AS score, stddev_samp(score) / sqrt(count(score)) AS standard_error,
    count(score) AS n_papers, avg(judged_share) AS judged_share
FROM each_paper
GROUP BY experiment, setting, model, judge, system;

COMMENT ON VIEW system_ranking IS
    'The systems that made the candidates, ranked under the rubrics of each setting and model. Compare only systems that cover the same papers; system_leaderboard has one ranking over all.';
COMMENT ON COLUMN system_ranking.system IS 'What made the candidate.';
COMMENT ON COLUMN system_ranking.place IS '1 for the highest score.';
COMMENT ON COLUMN system_ranking.score IS 'Mean within each paper, then over papers, of the scores that reach experiments.min_judged.';
COMMENT ON COLUMN system_ranking.standard_error IS 'Of that mean, over papers.';
COMMENT ON COLUMN system_ranking.n_papers IS 'Papers behind the row.';
COMMENT ON COLUMN system_ranking.judged_share IS 'Mean share of the weight that got a pass or a fail.';
