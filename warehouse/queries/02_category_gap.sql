-- Which kind of criterion does a setting over- or under-weight?
-- Its share of the weight minus the reference's, paper by paper, then averaged.
SELECT experiment, setting, model, category, n_papers, share, reference_share, gap
FROM category_gaps
WHERE topic IS NULL
ORDER BY ALL;
