#include "threads/accounts.h"

#include <stdatomic.h>

#include "profile/commands.h"

enum { NUMBERS = 1 << GS_ACCOUNT_BITS, CLAIMED = 1 };

// The upper bits of each number's valid ticket, and CLAIMED.
static _Atomic uint32_t states[NUMBERS];

uint32_t gs_claim_account(uint32_t ticket) {
  uint32_t number = ticket % NUMBERS, unclaimed = ticket - number;
  uint32_t state = atomic_load_explicit(&states[number], memory_order_relaxed);
  if (state == unclaimed &&
      atomic_compare_exchange_strong(&states[number], &state, unclaimed | CLAIMED)) {
    return number;
  }
  return state == (unclaimed | CLAIMED) ? number : GS_OTHERS_ACCOUNT;
}

bool gs_revoke_account(uint32_t ticket) {
  uint32_t number = ticket % NUMBERS, unclaimed = ticket - number;
  return atomic_compare_exchange_strong(&states[number], &unclaimed, unclaimed + NUMBERS);
}
