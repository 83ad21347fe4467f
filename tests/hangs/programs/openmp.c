/* A critical section that libgomp guards without libc's locks. */
int main(void)
{
    int entered = 0;
#pragma omp parallel num_threads(2)
#pragma omp critical
    entered++;
    return entered != 2;
}
