/* The HTTP server. It listens on loopback, and answers only those who have its token. */
#ifndef PPROF_VIEW_SERVER_H
#define PPROF_VIEW_SERVER_H

#include "pprof/view/served.h"

#define TOKEN_DIGITS 32

struct server {
    struct served *served;
    int socket;
    unsigned port;
    char token[TOKEN_DIGITS + 1];
    char *policy; /* the content security policy */
    struct MHD_Daemon *daemon;
};

/* Takes the port, or any free one for 0. False, with an error, or else it must be stopped. */
bool server_listen(struct server *server, unsigned port, struct messages *messages);

/* Its threads answer from now on. The server must stay in place. */
bool server_start(struct server *server, struct served *served, struct messages *messages);
void server_stop(struct server *server);

#endif
