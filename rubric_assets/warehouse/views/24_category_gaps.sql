CREATE VIEW category_gaps AS
WITH unlike AS (
    -- Against a reference in built-in categories, own ones would all seem to be a gap.
    SELECT DISTINCT experiment FROM criteria SEMI JOIN categories USING (experiment)
    ANTI JOIN categories USING (experiment, category)
    WHERE category_evidence IS NULL
), comparable AS (
    SELECT experiment, rubric_id, importance, share,
        CASE WHEN experiment NOT IN (FROM unlike) OR category_evidence IS NULL THEN category
            WHEN category_evidence = 'code' THEN 'Code Development'
            WHEN category_evidence = 'execution' THEN 'Code Execution'
            WHEN category_evidence = 'result' THEN 'Result Analysis'
            ELSE 'Writing' END AS category
    FROM criteria
), counts AS (
    SELECT experiment, rubric_id, category, count(*) AS n, avg(importance) AS importance,
        sum(abs(share)) / sum(sum(abs(share))) OVER (PARTITION BY experiment, rubric_id) AS share
    FROM comparable
    GROUP BY experiment, rubric_id, category
), each_paper AS (
    SELECT experiment, paper, setting, model, origin, category,
        avg(coalesce(share, 0)) AS share, avg(coalesce(n, 0) / n_criteria) AS count_share,
        avg(importance) AS importance, bool_or(scale <> 'importance') AS derived
    FROM rubrics
    JOIN (SELECT DISTINCT experiment, category FROM counts) USING (experiment)
    LEFT JOIN counts USING (experiment, rubric_id, category)
    WHERE n_criteria > 0 AND excluded_reason IS NULL
    GROUP BY experiment, paper, setting, model, origin, category
)
SELECT experiment, s.setting, s.model, topic, category, count(*) AS n_papers,
    avg(s.share) AS share, avg(r.share) AS reference_share, avg(s.share - r.share) AS gap,
    list(s.share - r.share ORDER BY paper) AS paper_gaps,
    avg(s.count_share - r.count_share) AS count_gap,
    avg(s.importance) AS importance, bool_or(s.derived) AS importance_derived,
    avg(r.importance) AS reference_importance, bool_or(r.derived) AS reference_importance_derived
FROM each_paper s
JOIN each_paper r USING (experiment, paper, category)
JOIN papers USING (experiment, paper)
WHERE r.origin = 'reference' AND s.origin <> 'reference'
GROUP BY experiment, s.setting, s.model, category, ROLLUP (topic);

COMMENT ON VIEW category_gaps IS
    'Each setting''s gap from the reference by kind of criterion, on the papers that both have: over all, and by topic.';
COMMENT ON COLUMN category_gaps.topic IS 'As in papers; NULL for all topics together.';
COMMENT ON COLUMN category_gaps.category IS 'As in criteria. Where a spec''s own categories meet built-in ones, each counts as the built-in one with its evidence, or as Writing.';
COMMENT ON COLUMN category_gaps.n_papers IS 'Papers behind the row.';
COMMENT ON COLUMN category_gaps.share IS 'Mean share of a rubric''s weight on this kind.';
COMMENT ON COLUMN category_gaps.reference_share IS 'The same for the references.';
COMMENT ON COLUMN category_gaps.gap IS 'share minus reference_share.';
COMMENT ON COLUMN category_gaps.paper_gaps IS 'That gap on each paper, in the order of their ids.';
COMMENT ON COLUMN category_gaps.count_gap IS 'The gap in the share of criteria.';
COMMENT ON COLUMN category_gaps.importance IS 'Mean importance of the criteria of this kind.';
COMMENT ON COLUMN category_gaps.importance_derived IS 'Some were derived from weights, not set by anyone.';
COMMENT ON COLUMN category_gaps.reference_importance IS 'The same mean for the references.';
COMMENT ON COLUMN category_gaps.reference_importance_derived IS 'Some of theirs were derived.';
