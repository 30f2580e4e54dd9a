/* Who talks to whom, as the page's JSON. */
#ifndef TPI_HTML_TALK_H
#define TPI_HTML_TALK_H

#include "base/text.h"
#include "core/profile/profile.h"

/* Appends a comma and the field "talk", a Talk (page/talk_data.d.ts). */
void tpi_put_talk(tpi_text *out, const tpi_profile *profile);

#endif
