// Porting leaves this file as it is.

typedef struct {
  float3 pos, vel;
  float mass;
} Particle;

kernel void drift(global Particle* particles, float dt) {
  size_t i = get_global_id(0);
  particles[i].pos += particles[i].vel * dt;
}
