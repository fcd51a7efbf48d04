#include "store/net/crypto.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/pem.h>

#include "base/format.h"
#include "base/library.h"
#include "os/once.h"

/* clang-format off */
#define FUNCTIONS(X) \
    X(EVP_sha1) X(EVP_sha256) X(EVP_Digest) X(HMAC) X(BIO_new_mem_buf) X(BIO_free) \
    X(PEM_read_bio_PrivateKey) X(EVP_PKEY_free) X(EVP_MD_CTX_new) X(EVP_MD_CTX_free) \
    X(EVP_DigestSignInit) X(EVP_DigestSign)
/* clang-format on */

enum { LONGEST_KEY = 1 << 20, LONGEST_SIGNATURE = 2048 };

static struct { FUNCTIONS(LS_FUNCTION_MEMBER) } openssl;
static ls_error failure;

static void load(void) {
    static const char *const FILES[] = {LS_CRYPTO_LIBRARY, "libcrypto.so.3",    "libcrypto.so.1.1",
                                        "libcrypto.so",    "libcrypto.3.dylib", NULL};
    static const char *const NAMES[] = {FUNCTIONS(LS_FUNCTION_NAME) NULL};
    ls_library_load(FILES, NAMES, &openssl, "remote files", "libssl3", &failure);
}

ls_status ls_crypto_load(ls_error *error) {
    static ls_once once = LS_ONCE_INIT;
    ls_once_run(&once, load);
    return ls_library_check(&failure, error);
}

static ls_digest digest_of(const EVP_MD *kind, ls_slice data) {
    ls_digest digest = {.length = 0};
    unsigned length = 0;
    if (openssl.EVP_Digest_(data.data, data.length, (uint8_t *)digest.bytes, &length, kind, NULL)) {
        digest.length = length;
    }
    return digest;
}

ls_digest ls_sha1(ls_slice data) {
    return digest_of(openssl.EVP_sha1_(), data);
}

ls_digest ls_sha256(ls_slice data) {
    return digest_of(openssl.EVP_sha256_(), data);
}

ls_digest ls_hmac_sha256(ls_slice key, ls_slice data) {
    ls_digest digest = {.length = 0};
    unsigned length = 0;
    if (key.length <= LONGEST_KEY &&
        openssl.HMAC_(openssl.EVP_sha256_(), key.data, (int)key.length, (const uint8_t *)data.data,
                      data.length, (uint8_t *)digest.bytes, &length)) {
        digest.length = length;
    }
    return digest;
}

void ls_digest_add_hex(ls_digest digest, ls_text *out) {
    ls_text_add_hex(out, (ls_slice){digest.bytes, digest.length});
}

bool ls_rsa_sha256(ls_slice pem, ls_slice data, ls_text *out) {
    uint8_t signature[LONGEST_SIGNATURE];
    size_t length = sizeof signature;
    BIO *input = openssl.BIO_new_mem_buf_(pem.data, (int)LS_MIN(pem.length, LONGEST_KEY));
    /* Without a passphrase, OpenSSL would ask the terminal for one. */
    EVP_PKEY *key = input ? openssl.PEM_read_bio_PrivateKey_(input, NULL, NULL, "") : NULL;
    EVP_MD_CTX *signing = openssl.EVP_MD_CTX_new_();
    const bool done =
        key && signing &&
        openssl.EVP_DigestSignInit_(signing, NULL, openssl.EVP_sha256_(), NULL, key) == 1 &&
        openssl.EVP_DigestSign_(signing, signature, &length, (const uint8_t *)data.data,
                                data.length) == 1;
    ls_text_append(out, signature, done ? length : 0);
    openssl.EVP_MD_CTX_free_(signing);
    openssl.EVP_PKEY_free_(key);
    openssl.BIO_free_(input);
    return done;
}
