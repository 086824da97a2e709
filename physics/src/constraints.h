/* What a substep finds and solves: contacts, their warm starts, pushes and islands. */
#ifndef PHYSICS_CONSTRAINTS_H
#define PHYSICS_CONSTRAINTS_H

#include "sweep.h"

#include <ode/ode.h>

/* The forces of a contact on its body `a`. */
typedef struct contact_forces {
    double loads[MANIFOLD_POINTS]; /* N along the normal, at each point */
    dvec3 friction;                /* N, in all */
    double twist;                  /* N·m about the normal through the centre of mass */
} contact_forces;

/* A contact manifold between two bodies, for one substep. `a` is dynamic, or else a trigger. */
typedef struct contact {
    uint32_t a, b;
    const tsp_surface *surface; /* of b */
    manifold manifold;
    bool touches;    /* the gap closes within the substep; only then are the next three set */
    double fraction; /* the part of the substep after which it closes */
    double speed;
    dvec3 point;
    double rebound; /* m/s at which the two must part */
    uint32_t touch; /* 1 + the index of the touch that keeps its warm start, or 0 */

    /* The rest is the solver's. */
    uint32_t previous;            /* continues the list that starts at a's `last_contact` */
    struct contact *next_support; /* of the body that it supports; see stacks.c */
    bool steady;                  /* it will leave a warm start for the next substep */
    bool warm;                    /* it has a guess */
    bool balanced;                /* that guess is from statics */
    contact_forces guess, statics;
    double least_speeds[MANIFOLD_POINTS]; /* m/s at which its rows must part */
    dJointFeedback *feedback; /* the forces of its rows, or NULL if they are not needed */
    dvec3 force, torque;      /* on `a`, about its centre of mass: the guess, then the result */
} contact;

/* A contact that closes more slowly than this (m/s) is at rest, and may be warm started. */
#define STEADY_SPEED 0.2

/* The forces of a resting contact in the last substep. It is all zeros if there are none. */
typedef struct warm_start {
    tsp_vec3 normal;
    tsp_vec3 points[MANIFOLD_POINTS]; /* in the frame of `a`, from its centre of mass */
    float loads[MANIFOLD_POINTS];     /* N along the normal */
    tsp_vec3 friction;                /* N on `a` */
    float twist;                      /* N·m on `a`, about the normal through its centre of mass */
    float error;                      /* m/s by which the solver missed at the worst point */
} warm_start;

/* Two bodies that touched in the last substep, or a body in a trigger. */
typedef struct touch {
    uint64_t pair;
    float rebound;       /* m/s of bounce for the next substep; this one only closed the gap */
    uint32_t struck : 1; /* they were closing fast */
    uint32_t stamp : 31; /* a digest of the two bodies' generations */
    warm_start warm;     /* of the pair's main contact */
} touch;

/* A body's height against gravity, by which stacks.c sorts. */
typedef struct body_height {
    double height;
    uint32_t index;
} body_height;

/* What stacks.c knows of a body. */
typedef struct stacked_body {
    uint32_t index;
    bool held;            /* its supports can hold it still, as far as is known */
    uint32_t layers;      /* how many bodies high it stands, counting itself */
    contact *supports;    /* a list through `next_support` */
    dvec3 velocity, spin; /* that keep it on them */
    dvec3 force, torque;  /* from its other contacts */
} stacked_body;

/* What long_linkages.c knows of an awake body. */
typedef struct linked_body {
    uint32_t place, first; /* its own place in the matrix, and its earliest neighbour's */
    size_t start;          /* of its rows */
    uint32_t in_order;     /* the body, not this one, that comes here in breadth-first order */
    double change[6];      /* the last solve's correction of its velocity and spin */
} linked_body;

/* Bodies that contacts and joints connect in this substep. */
typedef struct island {
    uint32_t root;       /* the slot that it was merged into; only a root's other fields count */
    uint32_t first_body; /* the lowest index of its dynamic bodies */
    uint32_t bodies, contacts, joint_rows;
    uint32_t linkage_rows; /* the joint rows of its largest linkage: bodies that joints connect */
    uint32_t layers;       /* the most bodies that stand on top of each other */
    uint32_t balanced;     /* how many of its bodies statics holds still */
    double lightest, heaviest; /* kg */
    double force;              /* N: the sum of the sizes of the external forces, with gravity */
    double impact_speed;       /* m/s of its hardest impact, or 0 */
    double top_speed;          /* m/s of its fastest body */
    double error;              /* m/s: the worst of its warm starts' errors */
    double longest_substep;    /* s */
    int iterations;            /* of the iterative solver, or 0 if it needs none */
    bool exposed;              /* the user has the ODE handle of one of its bodies */
    bool overlapping;          /* two of its shapes are deep inside each other */
    bool carried;              /* a kinematic body moves it */
    bool sways; /* it is a pile too large to be solved fully, whose slow motion is mostly error */
    bool restless; /* it must stay awake */
    bool paused;   /* it waits for the second phase of this step */
    bool selected; /* the next call of ODE is for it */

    /* These are for the direct solver. */
    bool long_linkage;     /* it is too large for it; see long_linkages.c */
    bool direct_contacts;  /* it has so few contacts that they go to that solver too */
    bool pending;          /* it needs another call */
    bool open;             /* a joint was far from closed when the substep began */
    int mobility_exponent; /* of two, above the largest diagonal entry of its matrix */
    int solves;
} island;

/* A participant's push on a point of a body, and the top speed (m/s) that it may give that point.
 */
typedef struct limited_push {
    uint32_t pusher, body;
    dvec3 arm, way;
    double force; /* N */
    double most_speed;
} limited_push;

#endif
