/* AWS Signature Version 4. */
#ifndef LS_STORE_S3_SIGNATURE_H
#define LS_STORE_S3_SIGNATURE_H

#include "store/net/http.h"
#include "store/remote/credentials.h"

typedef struct ls_aws_scope {
    const char *region;
    const char *service;
    bool requester_pays;
    const char *content_type; /* of a body; NULL for a form */
    const char *target;       /* the call, in the JSON protocol; else NULL */
} ls_aws_scope;

/* Adds the headers that sign the message. Its URL must be encoded once, with its parameters in
 * order. */
void ls_aws_sign(ls_http_message *message, const ls_credentials *credentials, ls_aws_scope scope);

/* The domain of a region's services. */
const char *ls_aws_domain(const char *region);

#endif
