/* Base64, as in RFC 4648. */
#ifndef LS_BASE_BASE64_H
#define LS_BASE_BASE64_H

#include "base/text.h"

/* `for_urls`: with - and _, and without padding. */
void ls_base64_encode(ls_slice data, bool for_urls, ls_text *out);

/* False unless `text` is of the standard alphabet, and padded. */
bool ls_base64_decode(ls_slice text, ls_text *out);

#endif
