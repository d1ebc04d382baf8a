// Calls and notifications through XC's interfaces. A call goes in one of three ways.
//
//   To another thread of the tile:   client   address of the call, END
//                                    server   END, once the results are in the call
//
//   To another tile:                 client   its channel end, END
//                                    server   END, when it is listening
//                                    client   method, two sizes, the arguments, END
//                                    server   any requests to read or write the client's memory, or to
//                                             drop its notifications
//                                    server   0, the results, END
//
//   To a task with no thread:        the client resumes the task, and nothing is sent
//
// A direct call of such a task does not come here at all.
//
// The first message is short enough for the server's channel end to hold, so a client that waits for a busy
// server keeps no link from others.
#include <xsim/stack.h>

#include "tasks.h"

// Any other request is twice a number of bytes, plus 1 for a store.
enum { answered = 0, drop_request = 1 };

static inline unsigned* words_of(Call* call) { return (unsigned*)(call + 1); }

static inline void send_memory(Resource end, const void* from, unsigned bytes) {
  __xc_send_bytes(end, from, bytes);
  send_end(end);
}

static inline void receive_memory(Resource end, void* to, unsigned bytes) {
  __xc_receive_bytes(end, to, bytes);
  receive_end(end);
}

static inline void hold(Connection* connection, Call* call) {
  connection->call = call;
  *connection->held += one_held;
}

// Setting up

void __xc_connect(Connection* connection, Resource server, Resource client, const char* names,
                  unsigned index) {
  *connection =
      (Connection){.plain = server, .server = server, .client = client, .index = index, .names = names};
  connection->held = &connection->sharers;
  // If no client listens, every notification counts as sent already.
  if (!client) connection->raised = ~0u;
  // One end may be bound to a task while the other looks to see whether it is. Either answer will do.
  XSIM_SHARED(connection, sizeof *connection);
}

void __xc_share_server(Connection** ends, unsigned count) {
  ends[0]->sharers = count;
  for (unsigned i = 1; i < count; ++i) ends[i]->held = &ends[0]->sharers;
}

// Each tile has made the channel end of its own side, and only the server's has a buffer.
void __xc_connect_tiles(Connection* connection, Resource link, Call* buffer) {
  send(link, buffer ? connection->server : connection->client);
  send_end(link);
  *(buffer ? &connection->client : &connection->server) = receive(link);
  receive_end(link);
  connection->plain = 0;
  connection->raised = 0;
  connection->is_remote = ~0u;
  connection->buffer = buffer;
}

// Notifications. Each is one token, and a PAUSE that frees the route but takes no room. At most one is sent
// between two clearings, and a channel end holds eight tokens. So with up to seven notifications to an
// interface, the server never has to wait.

void __xc_notify(Connection* connection, unsigned bit) {
  const Resource end = connection->server, client = connection->client;
  if (connection->raised & bit) return;
  connection->raised |= bit;
  aim(end, client);
  send_byte(end, bit);
  __asm__ volatile("outct res[%0], 2" : : "r"(end) : "memory");
}

void __xc_receive_notification(Resource end, Connection* connection) {
  const unsigned bit = receive_byte(end);
  connection->received |= bit;
  connection->unseen |= bit;
}

static void drop_notifications(Connection* connection, unsigned sent) {
  while (sent & ~connection->received) __xc_receive_notification(connection->client, connection);
  connection->received = connection->unseen = 0;
}

// A channel end must be empty when it is freed.
void __xc_disconnect(Connection* connection) { drop_notifications(connection, connection->raised); }

// The client's side

// xsim's reports look for the call in r1 at these two instructions. In dual issue, whatever sets r1 could
// share their bundle and wait with them, unless the statement itself uses r1 first.
#ifdef __XS1B__
#define WITH_R1_SET ""
#else
#define WITH_R1_SET "mov r1, r1\n"
#endif

static inline void await_end(Resource end, const Call* call) {
  register const Call* named __asm__("r1") = call;
  __asm__ volatile(WITH_R1_SET "chkct res[%0], 1" : : "r"(end), "r"(named) : "memory");
}

static inline unsigned await_word(Resource end, const Call* call) {
  register const Call* named __asm__("r1") = call;
  unsigned word;
  __asm__ volatile(WITH_R1_SET "in %0, res[%1]" : "=r"(word) : "r"(end), "r"(named) : "memory");
  return word;
}

static inline void let_others_run(const Call* call, Resource end) {
  const Connection* connection = call->connection;
  if (connection->client_home == this_thread()) __xc_await(connection->client_task, call, end);
}

static inline void send_call(Resource end, Resource server, unsigned word) {
  aim(end, server);
  send(end, word);
  send_end(end);
}

__attribute__((noinline)) static void __xc_call_other_tile(Connection* connection, Call* call, unsigned words,
                                                           unsigned result_words) {
  const Resource end = call->caller = new_channel_end();
  send_call(end, connection->server, end);
  let_others_run(call, end);
  await_end(end, call);
  send(end, call->method);
  send(end, result_words);
  send(end, words);
  for (unsigned i = result_words; i < words; ++i) send(end, words_of(call)[i]);
  send_end(end);
  for (;;) {
    let_others_run(call, end);
    const unsigned request = await_word(end, call);
    if (request == answered) break;
    unsigned char* const address = (unsigned char*)receive(end);
    if (request == drop_request) {
      receive_end(end);
      drop_notifications(connection, (unsigned)address);
    } else if (request % 2) {
      receive_memory(end, address, request / 2);
    } else {
      receive_end(end);
      send_memory(end, address, request / 2);
    }
  }
  for (unsigned i = 0; i < result_words; ++i) words_of(call)[i] = receive(end);
  receive_end(end);
  release(end);
}

// A task that does not take the call at once finds it when it next reaches its select.
__attribute__((noinline)) static void __xc_call_task(Connection* connection, Call* call) {
  Task* const task = connection->server_task;
  const Resource task_lock = task->lock;
  call->caller = 0;
  lock(task_lock);
  hold(connection, call);
  if (can_take_calls(task)) __xc_offer_calls(task);
  if (call->method == answered) return unlock(task_lock);
  if (!task_lock && connection->client_home == this_thread())
    return __xc_block(connection->client_task, &call->method);
  const Resource end = call->caller = new_channel_end();
  unlock(task_lock);
  let_others_run(call, end);
  await_end(end, call);
  release(end);
}

__attribute__((noinline)) static void __xc_call_from_task(Connection* connection, Call* call) {
  const Resource end = call->caller = new_channel_end();
  send_call(end, connection->server, (unsigned)call);
  __xc_await(connection->client_task, call, end);
  await_end(end, call);
  release(end);
}

// The ways that are not plain are functions of their own, so that this one saves no registers.
void __xc_call(Connection* connection, Call* call, unsigned words, unsigned result_words) {
  Resource server = connection->plain;
  if (__builtin_expect(!server, 0)) {
    call->connection = connection;
    if (connection->is_remote) return __xc_call_other_tile(connection, call, words, result_words);
    const unsigned here = this_thread(), home = connection->server_home;
    if (home == here || home == on_any_thread) return __xc_call_task(connection, call);
    if (connection->client_home == here) return __xc_call_from_task(connection, call);
    server = connection->server;
  }
  const Resource end = new_channel_end();
  aim(end, server);
  send(end, (unsigned)call);
  // The server wakes at that word, but does not look at the call until it has the END.
  call->connection = connection;
  call->caller = end;
  send_end(end);
  await_end(end, call);
  release(end);
}

// The server's side

__attribute__((noinline)) static void __xc_receive_remote_call(Resource caller, Connection* connection) {
  const Resource end = connection->server;
  aim(end, caller);
  send_end(end);
  Call* const call = connection->buffer;
  hold(connection, call);
  call->connection = connection;
  call->caller = caller;
  call->method = receive(end);
  const unsigned result_words = connection->result_words = receive(end);
  const unsigned words = receive(end);
  for (unsigned i = 0; i < words; ++i) words_of(call)[i] = i < result_words ? 0 : receive(end);
  receive_end(end);
}

// Keeps a call for a later select, given its first message. That is the call's address, which is a multiple
// of 4, or from another tile the id of a channel end, which is not.
void __xc_hold(unsigned first, Connection* connection) {
  if (first % 4) return __xc_receive_remote_call(first, connection);
  hold(((Call*)first)->connection, (Call*)first);
}

void __xc_receive_call(Resource end, Connection* connection) {
  const unsigned first = receive(end);
  receive_end(end);
  __xc_hold(first, connection);
}

// For a call that was held. A select answers any other by itself.
void __xc_answer(Call* call) {
  const Connection* connection = call->connection;
  *connection->held -= one_held;
  if (!call->caller) {
    const Task* client = connection->client_task;
    if (client && client->state == state_blocked) stir(client->root);
    call->method = answered;
    return;
  }
  const Resource end = connection->server;
  aim(end, call->caller);
  if (connection->is_remote) {
    send(end, answered);
    for (unsigned i = 0; i < connection->result_words; ++i) send(end, words_of(call)[i]);
  }
  send_end(end);
}

static Resource request(const Call* call, const void* there, unsigned bytes, unsigned is_store) {
  const Resource end = call->connection->server;
  aim(end, call->caller);
  send(end, 2 * bytes + is_store);
  send(end, (unsigned)there);
  return end;
}

// At the start of a case that clears notifications. The client is waiting in that call, so on one tile the
// server can empty its channel end for it.
void __xc_clear(Connection* connection) {
  if (!connection->client) return;
  const unsigned sent = connection->raised;
  connection->raised = 0;
  if (!connection->is_remote) return drop_notifications(connection, sent);
  if (sent) send_end(request(connection->buffer, (const void*)sent, 0, drop_request));
}

void __xc_fetch(const Call* call, void* here, const void* there, unsigned bytes) {
  if (bytes == 0) return;
  const Resource end = request(call, there, bytes, 0);
  send_end(end);
  receive_memory(end, here, bytes);
}

void __xc_store(const Call* call, const void* here, void* there, unsigned bytes) {
  if (bytes > 0) send_memory(request(call, there, bytes, 1), here, bytes);
}

// `memcpy`, where each address is on the tile of that call's client, or on this tile if the call is null. One
// of them is not.
void* __xc_copy(char* to, const char* from, unsigned bytes, const Call* to_call, const Call* from_call) {
  if (!to_call) __xc_fetch(from_call, to, from, bytes);
  if (!from_call) __xc_store(to_call, from, to, bytes);
  unsigned piece[8];
  for (unsigned done = 0; to_call && from_call && done < bytes; done += sizeof piece) {
    const unsigned size = bytes - done < sizeof piece ? bytes - done : sizeof piece;
    const unsigned offset = to > from ? bytes - done - size : done;
    __xc_fetch(from_call, piece, from + offset, size);
    __xc_store(to_call, piece, to + offset, size);
  }
  return to;
}
