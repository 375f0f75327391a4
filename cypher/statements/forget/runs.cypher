// Delete every Run of a dataset, as their notes and details may quote its data.
MATCH (:Dataset {name: $dataset})-[:HAS_NETWORK|HAS_COMPARISON|HAS_MODEL]->{0,1}()-[:HAS_RUN]->(run)
DETACH DELETE run
