#!/bin/sh
# Makes the passwords, tokens and certificates that compose.yaml needs. It never replaces a password, a token
# or the pseudonym key. For new certificates, delete dask.pem and run it again.
set -eu

folder=${1:-$(dirname "$0")/secrets}
mkdir -p "$folder"
# Compose mounts these files as they are, and the containers run as other users. So the folder guards them.
chmod 700 "$folder"
cd "$folder"

for name in neo4j_password pseudonym_key read_token write_token; do
    [ -s "$name" ] || openssl rand -hex 32 >"$name"
done
echo "neo4j/$(cat neo4j_password)" >neo4j_auth

if [ ! -s dask.pem ]; then
    request() { openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 3650 "$@"; }
    request -subj "/CN=Pathloom cluster" -keyout ca.key -out dask_ca.pem \
        -addext keyUsage=critical,keyCertSign
    request -subj "/CN=Pathloom cluster member" -keyout member.key -out member.pem -CA dask_ca.pem -CAkey ca.key \
        -addext basicConstraints=critical,CA:FALSE -addext extendedKeyUsage=serverAuth,clientAuth
    cat member.key member.pem >dask.pem
    # Without the authority's key, nobody can admit another member.
    rm ca.key member.key member.pem
fi
chmod 644 neo4j_auth neo4j_password pseudonym_key read_token write_token dask.pem dask_ca.pem
echo "The secrets are in $folder."
