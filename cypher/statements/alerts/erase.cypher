// Delete the alerts whose ids are in $deleted, and take every number out of those in $cleared.
// An alert of many courses stops naming those that are gone.
MATCH (d:Dataset {name: $dataset})-[:HAS_COURSE*0..1]->()-[:HAS_ALERT]->(alert)
CALL (d, alert) {
  WITH alert WHERE alert.id IN $cleared
  SET alert.cleared = true,
      alert.courses = [id IN alert.courses WHERE EXISTS { (d)-[:HAS_COURSE]->({id: id}) }]
  REMOVE alert.before, alert.after, alert.p, alert.actors,
         alert.sources, alert.targets, alert.befores, alert.afters, alert.edge_actors
}
WITH alert WHERE alert.id IN $deleted
DETACH DELETE alert
