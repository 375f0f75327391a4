// Hide every response for the sweep, and the actors who stood for nothing but an anonymous one, except $kept.
MATCH (:Dataset {name: $dataset})-[member:HAS_ACTOR]->(a)
CALL (a) {
  MATCH (a)-[link:HAS_RESPONSE]->(response)
  DELETE link
  REMOVE response:Response
  SET response:PathloomStaged, response.dataset = $dataset
}
WITH a, member WHERE a.anonymous AND $kept[a.id] IS NULL
DELETE member
REMOVE a:Actor
SET a:PathloomStaged
