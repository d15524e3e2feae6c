-- Do generated rubrics adapt to the paper's topic, as the reference does?
-- The share of each kind of criterion, by count, for each topic and setting.
SELECT experiment, topic, setting, model, n_papers,
    max(count_share) FILTER (category = 'Code Development') AS code_development,
    max(count_share) FILTER (category = 'Code Execution') AS code_execution,
    max(count_share) FILTER (category = 'Result Analysis') AS result_analysis,
    topic_inferred
FROM category_mix
GROUP BY ALL
ORDER BY experiment, topic, setting, model;
