#pragma once

#include <gnutls/gnutls.h>

/* Credentials with a new self-signed certificate for name. The caller frees them, and *pem. */
gnutls_certificate_credentials_t certificate_new(const char *name, char **pem);
