// Mark the graph as being restored, and fence off any earlier restore. $token: string.
MERGE (mark:PathloomRestore)
SET mark.token = $token
