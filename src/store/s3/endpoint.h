/* Where AWS's services are. */
#ifndef LS_STORE_S3_ENDPOINT_H
#define LS_STORE_S3_ENDPOINT_H

#include "store/s3/profile.h"

typedef enum ls_aws_service { LS_S3, LS_STS, LS_SSO, LS_SSO_OIDC, LS_GLUE } ls_aws_service;

/* What the settings, the environment or the profile name; NULL if the region decides. */
const char *ls_aws_configured_endpoint(const ls_stores *stores, const ls_aws_profiles *profiles,
                                       ls_aws_service service);

/* Appends that, or else the region's endpoint, without a slash at its end. */
ls_status ls_aws_add_endpoint(ls_search *search, ls_aws_service service, const char *region,
                              ls_text *url);

#endif
