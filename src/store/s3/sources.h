/* Where AWS credentials come from. Each source fills the search's credentials, or fails. */
#ifndef LS_STORE_S3_SOURCES_H
#define LS_STORE_S3_SOURCES_H

#include "store/s3/profile.h"

typedef struct ls_aws_role {
    const char *name;    /* its ARN */
    const char *session; /* these may be NULL */
    const char *external_id;
    const char *seconds;
    const char *token_file; /* of a web identity; without one, the credentials so far sign */
} ls_aws_role;

ls_status ls_aws_assume_role(ls_search *search, const ls_aws_role *role);
ls_status ls_aws_ask_process(ls_search *search, const char *command);
ls_status ls_aws_ask_sso(ls_search *search, const ls_aws_profiles *profiles, const char *profile);
ls_status ls_aws_ask_container(ls_search *search);
ls_status ls_aws_ask_instance(ls_search *search);

/* The token that `aws sso login` has left for the session, renewed if need be. */
ls_status ls_aws_sso_token(ls_search *search, const char *session, const char *region,
                           const char **token);

/* Goes through the sources in the order of AWS's own tools. */
ls_status ls_aws_search(ls_search *search);
ls_status ls_aws_take(ls_search *search, const ls_store_options *options, bool *taken);

#endif
