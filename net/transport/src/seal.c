#include "seal.h"

#include <sodium.h>
#include <string.h>

enum {
    CODE_GROUPS = 4,
    GROUP_LENGTH = 5,
    COUNT_BYTES = 4,
    REPLAY_WINDOW = 64
};

/* Crockford's base 32, which leaves out the letters that look like digits. */
static const char symbols[] = "0123456789abcdefghjkmnpqrstvwxyz";

void tspi_make_code(char code[TSP_MAX_CODE]) {
    for (int group = 0; group < CODE_GROUPS; group++) {
        for (int i = 0; i < GROUP_LENGTH; i++) {
            *code++ = symbols[randombytes_uniform(sizeof symbols - 1)];
        }
        *code++ = group + 1 < CODE_GROUPS ? '-' : '\0';
    }
}

void tspi_tidy_code(char code[TSP_MAX_CODE]) {
    char tidy[CODE_GROUPS * (GROUP_LENGTH + 1)];
    size_t length = 0;
    for (const char *typed = code; *typed; typed++) {
        if (*typed == '-' || *typed == ' ') {
            continue;
        }
        int symbol = *typed >= 'A' && *typed <= 'Z' ? *typed - 'A' + 'a' : *typed;
        symbol = symbol == 'o' ? '0' : symbol == 'i' || symbol == 'l' ? '1' : symbol;
        if (length == sizeof tidy || !strchr(symbols, symbol)) {
            return;
        }
        tidy[length++] = (char)symbol;
        if (length % (GROUP_LENGTH + 1) == GROUP_LENGTH) {
            tidy[length++] = '-';
        }
    }
    if (length == sizeof tidy) {
        tidy[length - 1] = '\0';
        memcpy(code, tidy, length);
    }
}

/* SHA-512 of a label and two strings. The first has a fixed length for each label. */
static void hash_parts(uint8_t digest[crypto_hash_sha512_BYTES], const char *label,
                       const void *first, size_t first_size, const void *second,
                       size_t second_size) {
    crypto_hash_sha512_state state;
    crypto_hash_sha512_init(&state);
    crypto_hash_sha512_update(&state, (const uint8_t *)label, strlen(label) + 1);
    crypto_hash_sha512_update(&state, first, first_size);
    crypto_hash_sha512_update(&state, second, second_size);
    crypto_hash_sha512_final(&state, digest);
}

static bool make_share(seal *keys, const char *code, uint8_t share[SHARE_BYTES]) {
    uint8_t digest[crypto_hash_sha512_BYTES];
    uint8_t generator[crypto_core_ristretto255_BYTES];
    hash_parts(digest, "truespin generator", keys->offer, SALT_BYTES, code, strlen(code));
    crypto_core_ristretto255_from_hash(generator, digest);
    crypto_core_ristretto255_scalar_random(keys->secret);
    return crypto_scalarmult_ristretto255(share, keys->secret, generator) == 0;
}

/* The keys are a hash of both messages and of the shared point. */
static bool derive_keys(seal *keys, const uint8_t answer[SHARE_BYTES], bool on_server) {
    uint8_t rest[2 * SHARE_BYTES];
    uint8_t digest[crypto_hash_sha512_BYTES];
    memcpy(rest, answer, SHARE_BYTES);
    if (crypto_scalarmult_ristretto255(rest + SHARE_BYTES, keys->secret,
                                       on_server ? keys->offer + SALT_BYTES : answer) != 0) {
        return false;
    }
    hash_parts(digest, "truespin keys", keys->offer, OFFER_BYTES, rest, sizeof rest);
    memcpy(keys->keys[on_server], digest, KEY_BYTES);
    memcpy(keys->keys[!on_server], digest + KEY_BYTES, KEY_BYTES);
    sodium_memzero(keys->secret, sizeof keys->secret);
    return true;
}

void tspi_make_offer(seal *client, const char *code) {
    *client = (seal){0};
    randombytes_buf(client->offer, SALT_BYTES);
    make_share(client, code, client->offer + SALT_BYTES);
}

bool tspi_answer_offer(seal *server, const char *code, uint8_t answer[SHARE_BYTES]) {
    return make_share(server, code, answer) && derive_keys(server, answer, true);
}

bool tspi_take_answer(seal *client, const uint8_t answer[SHARE_BYTES]) {
    return derive_keys(client, answer, false);
}

bool tspi_seal(seal *keys, const uint8_t *packet, size_t size, uint8_t *sealed) {
    if (keys->sent == UINT32_MAX) {
        return false;
    }
    uint8_t nonce[crypto_aead_chacha20poly1305_ietf_NPUBBYTES] = {0};
    memcpy(nonce, &keys->sent, COUNT_BYTES);
    memcpy(sealed, nonce, COUNT_BYTES);
    keys->sent++;
    crypto_aead_chacha20poly1305_ietf_encrypt(sealed + COUNT_BYTES, NULL, packet, size, NULL, 0,
                                              NULL, nonce, keys->keys[0]);
    return true;
}

size_t tspi_unseal(seal *keys, const uint8_t *sealed, size_t size, uint8_t *packet) {
    if (size <= SEAL_BYTES || size > SEAL_BYTES + TSP_MAX_PACKET) {
        return 0;
    }
    uint8_t nonce[crypto_aead_chacha20poly1305_ietf_NPUBBYTES] = {0};
    uint32_t count;
    memcpy(nonce, sealed, COUNT_BYTES);
    memcpy(&count, sealed, COUNT_BYTES);
    uint32_t age = keys->newest - count;
    if ((count <= keys->newest && (age >= REPLAY_WINDOW || (keys->opened >> age & 1))) ||
        crypto_aead_chacha20poly1305_ietf_decrypt(packet, NULL, NULL, sealed + COUNT_BYTES,
                                                  size - COUNT_BYTES, NULL, 0, nonce,
                                                  keys->keys[1]) != 0) {
        return 0;
    }
    if (count > keys->newest) {
        uint32_t gain = count - keys->newest;
        keys->opened = gain < REPLAY_WINDOW ? keys->opened << gain : 0;
        keys->newest = count;
    }
    keys->opened |= (uint64_t)1 << (keys->newest - count);
    return size - SEAL_BYTES;
}
