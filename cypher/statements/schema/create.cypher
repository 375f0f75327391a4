// Uniqueness and look-ups. A composite index does not serve its first property alone.
CREATE CONSTRAINT pathloom_dataset IF NOT EXISTS FOR (n:Dataset) REQUIRE n.name IS UNIQUE;
CREATE CONSTRAINT pathloom_actor IF NOT EXISTS FOR (n:Actor) REQUIRE (n.dataset, n.id) IS UNIQUE;
CREATE CONSTRAINT pathloom_course IF NOT EXISTS FOR (n:Course) REQUIRE (n.dataset, n.id) IS UNIQUE;
CREATE CONSTRAINT pathloom_network IF NOT EXISTS FOR (n:Network) REQUIRE (n.dataset, n.name) IS UNIQUE;
CREATE CONSTRAINT pathloom_comparison IF NOT EXISTS FOR (n:Comparison) REQUIRE (n.dataset, n.name) IS UNIQUE;
CREATE CONSTRAINT pathloom_state IF NOT EXISTS FOR (n:State) REQUIRE (n.dataset, n.network, n.name) IS UNIQUE;
CREATE CONSTRAINT pathloom_lock IF NOT EXISTS FOR (n:PathloomLock) REQUIRE n.dataset IS UNIQUE;
CREATE CONSTRAINT pathloom_fence IF NOT EXISTS FOR (n:PathloomFence) REQUIRE n.dataset IS UNIQUE;
CREATE INDEX pathloom_actor_dataset IF NOT EXISTS FOR (n:Actor) ON (n.dataset);
CREATE INDEX pathloom_network_dataset IF NOT EXISTS FOR (n:Network) ON (n.dataset);
CREATE INDEX pathloom_state_dataset IF NOT EXISTS FOR (n:State) ON (n.dataset);
CREATE INDEX pathloom_tombstone_dataset IF NOT EXISTS FOR (n:Tombstone) ON (n.dataset)
