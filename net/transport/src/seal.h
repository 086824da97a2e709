/* Keys from the race's code, and packets that are sealed with them.
 *
 * The key exchange is CPace (draft-irtf-cfrg-cpace) on ristretto255: Diffie-Hellman with a
 * generator that is a hash of the code. So a recording of it is of no use for guessing the code,
 * and whoever takes part in one can test a single guess.
 *
 * A sealed packet is a count of 32 bits, and the bytes under ChaCha20-Poly1305 with that count as
 * the nonce. Each direction has its own key. */
#ifndef NET_SEAL_H
#define NET_SEAL_H

#include <truespin/link.h>

enum {
    SALT_BYTES = 16,
    SHARE_BYTES = 32,
    KEY_BYTES = 32,
    OFFER_BYTES = SALT_BYTES + SHARE_BYTES,
    SEAL_BYTES = 4 + 16
};

typedef struct seal {
    uint8_t offer[OFFER_BYTES]; /* the client's: a random salt, and its public share */
    uint8_t secret[SHARE_BYTES];
    uint8_t keys[2][KEY_BYTES]; /* to send, and to receive */
    uint32_t sent;
    uint32_t newest; /* the highest count that has been opened */
    uint64_t opened; /* bit n is set if `newest` − n has been */
} seal;

/* Writes a code of 20 random letters and digits, in groups. */
void tspi_make_code(char code[TSP_MAX_CODE]);

/* Rewrites such a code as it was made, if it was typed in capitals, in other groups, or with O, I
 * or L for a digit. Any other code stays as it is. */
void tspi_tidy_code(char code[TSP_MAX_CODE]);

/* The three steps of the exchange. The client sends `offer`, and the server `answer`. They return
 * false if the other end's share is not a valid point. */
void tspi_make_offer(seal *client, const char *code);
bool tspi_answer_offer(seal *server, const char *code, uint8_t answer[SHARE_BYTES]);
bool tspi_take_answer(seal *client, const uint8_t answer[SHARE_BYTES]);

/* Writes `size` + SEAL_BYTES bytes. Returns false once the counts are used up. */
bool tspi_seal(seal *keys, const uint8_t *packet, size_t size, uint8_t *sealed);

/* Writes a packet of 1 to TSP_MAX_PACKET bytes, and returns its size. Returns 0 if it is forged,
 * damaged, or has been opened before. */
size_t tspi_unseal(seal *keys, const uint8_t *sealed, size_t size, uint8_t *packet);

#endif
