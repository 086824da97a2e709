/* truespin finds its own contacts. The linker calls this in place of ODE's dInitColliders(), and
 * so leaves ODE's collision detection out. */
void skip_colliders(void) __asm__("__wrap__Z14dInitCollidersv");

void skip_colliders(void) {
}
