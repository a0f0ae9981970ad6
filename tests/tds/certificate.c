#include "tds/certificate.h"

#include <check.h>
#include <glib.h>
#include <gnutls/x509.h>

enum { HOUR = 3600, KEY_BITS = 256 };

static gnutls_x509_crt_t sign(const char *name, gnutls_x509_privkey_t key)
{
    const unsigned length = (unsigned)strlen(name);
    gnutls_x509_crt_t certificate = NULL;
    gnutls_x509_crt_init(&certificate);
    gnutls_x509_crt_set_version(certificate, 3);
    gnutls_x509_crt_set_serial(certificate, "\1", 1);
    gnutls_x509_crt_set_activation_time(certificate, time(NULL) - HOUR);
    gnutls_x509_crt_set_expiration_time(certificate, time(NULL) + HOUR);
    gnutls_x509_crt_set_dn_by_oid(certificate, GNUTLS_OID_X520_COMMON_NAME, 0, name, length);
    gnutls_x509_crt_set_subject_alt_name(certificate, GNUTLS_SAN_DNSNAME, name, length,
                                         GNUTLS_FSAN_SET);
    gnutls_x509_crt_set_basic_constraints(certificate, 1, -1);
    gnutls_x509_crt_set_key(certificate, key);
    ck_assert_int_eq(gnutls_x509_crt_sign2(certificate, certificate, key, GNUTLS_DIG_SHA256, 0), 0);
    return certificate;
}

gnutls_certificate_credentials_t certificate_new(const char *name, char **pem)
{
    gnutls_x509_privkey_t key = NULL;
    gnutls_x509_privkey_init(&key);
    ck_assert_int_eq(gnutls_x509_privkey_generate(key, GNUTLS_PK_ECDSA, KEY_BITS, 0), 0);
    gnutls_x509_crt_t certificate = sign(name, key);

    gnutls_datum_t text;
    ck_assert_int_eq(gnutls_x509_crt_export2(certificate, GNUTLS_X509_FMT_PEM, &text), 0);
    *pem = g_strndup((const char *)text.data, text.size);
    gnutls_free(text.data);

    gnutls_certificate_credentials_t credentials = NULL;
    gnutls_certificate_allocate_credentials(&credentials);
    ck_assert_int_eq(gnutls_certificate_set_x509_key(credentials, &certificate, 1, key), 0);
    gnutls_x509_crt_deinit(certificate);
    gnutls_x509_privkey_deinit(key);
    return credentials;
}
