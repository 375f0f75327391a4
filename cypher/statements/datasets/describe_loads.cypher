// Record the job and the options by which the files of one revision were read.
MATCH (:Dataset {name: $dataset})-[:HAS_LOAD]->(load:Load {revision: $revision})
WHERE load.digest IN $digests
SET load.job = $job, load.options = $options
