-- Which system reproduces papers best, and would a generated rubric have said the same?
-- Read places with care where n_papers differs between the systems or from the reference.
SELECT experiment, s.setting, s.model, system, s.place, r.place AS reference_place, s.score,
    r.score AS reference_score, s.n_papers, r.n_papers AS reference_papers, s.judged_share, s.judge
FROM system_ranking s
LEFT JOIN (FROM system_ranking WHERE setting = 'reference') r USING (experiment, system)
ORDER BY experiment, s.setting <> 'reference', s.setting, s.model, s.place;
