/* The profiles in AWS's shared config and credentials files. */
#ifndef LS_STORE_S3_PROFILE_H
#define LS_STORE_S3_PROFILE_H

#include "store/remote/stores.h"

typedef struct ls_aws_file {
    const char *text; /* empty where there is no file */
    char *values;     /* a copy to cut values from, so that a look-up cannot fail */
} ls_aws_file;

typedef struct ls_aws_profiles {
    ls_aws_file config;
    ls_aws_file credentials;
    const char *name; /* of the profile to use */
} ls_aws_profiles;

ls_status ls_aws_profiles_load(ls_search *search, const ls_stores *stores,
                               ls_aws_profiles *profiles);

bool ls_aws_profile_exists(const ls_aws_profiles *profiles, const char *profile);

/* These give NULL for a value that is absent or empty. */
const char *ls_aws_profile_value(const ls_aws_profiles *profiles, const char *profile,
                                 const char *key);

/* The same from one of the two files alone. */
const char *ls_aws_config_value(const ls_aws_profiles *profiles, const char *profile,
                                const char *key);
const char *ls_aws_credentials_value(const ls_aws_profiles *profiles, const char *profile,
                                     const char *key);

/* From a section of the config file, such as [sso-session NAME]. With `group`, it is one of the
 * indented values under that key. */
const char *ls_aws_section_value(const ls_aws_profiles *profiles, const char *kind,
                                 const char *name, const char *group, const char *key);

#endif
