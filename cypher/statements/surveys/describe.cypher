// Say what the dataset's survey asks. With `produced_by`, the node is deleted with its dataset.
MATCH (d:Dataset {name: $dataset})
MERGE (d)-[:HAS_SURVEY]->(survey:Survey)
SET survey = $survey, survey.dataset = $dataset, survey.produced_by = 'load-survey'
