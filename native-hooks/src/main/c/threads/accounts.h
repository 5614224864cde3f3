// Java gives a thread an account before it can know whether GPU work will follow, and takes the
// number back if none has. So a context holds a ticket: the number, and above it how often that has
// been taken back. Accounts.java is the other side.
#ifndef GPUSPAN_THREADS_ACCOUNTS_H
#define GPUSPAN_THREADS_ACCOUNTS_H

#include <stdbool.h>
#include <stdint.h>

enum { GS_ACCOUNT_BITS = 14 };

// Returns the number to count work under, which is then the ticket's for good. A ticket that has
// been revoked gets GS_OTHERS_ACCOUNT.
uint32_t gs_claim_account(uint32_t ticket);

// Passes the number on to its next ticket. Returns false if work has claimed it.
bool gs_revoke_account(uint32_t ticket);

#endif
