// Takes the place of newlib's two functions that call another on every open stream. As macros they call it
// directly, which the mapper can follow.
#pragma once

#define WALK_STREAMS(state, call)                                                          \
  ({                                                                                       \
    int failed = 0;                                                                        \
    for (struct _glue* block = &(state)->__sglue; block; block = block->_next) {           \
      for (FILE* stream = block->_iobs; stream < block->_iobs + block->_niobs; ++stream) { \
        if ((unsigned short)stream->_flags > 1 && stream->_file != -1) failed |= call;     \
      }                                                                                    \
    }                                                                                      \
    failed;                                                                                \
  })

#define _fwalk(state, function) WALK_STREAMS(state, function(stream))
#define _fwalk_reent(state, function) WALK_STREAMS(state, function(state, stream))
