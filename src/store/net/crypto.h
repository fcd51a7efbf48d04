/* What signing needs of OpenSSL. Call ls_crypto_load before the rest. */
#ifndef LS_STORE_NET_CRYPTO_H
#define LS_STORE_NET_CRYPTO_H

#include "base/text.h"

typedef struct ls_digest {
    char bytes[32];
    size_t length; /* 0 if it could not be computed */
} ls_digest;

ls_status ls_crypto_load(ls_error *error);

ls_digest ls_sha1(ls_slice data);
ls_digest ls_sha256(ls_slice data);
ls_digest ls_hmac_sha256(ls_slice key, ls_slice data);

static inline ls_slice ls_digest_slice(const ls_digest *digest) {
    return (ls_slice){digest->bytes, digest->length};
}

void ls_digest_add_hex(ls_digest digest, ls_text *out);

/* Appends the RSASSA-PKCS1-v1_5 signature. False unless `pem` is an unencrypted private key. */
bool ls_rsa_sha256(ls_slice pem, ls_slice data, ls_text *out);

#endif
