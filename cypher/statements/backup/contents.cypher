// How many nodes the graph holds, and whether a restore into it is unfinished.
RETURN COUNT { () } AS nodes, EXISTS { (:PathloomRestore) } AS unfinished
