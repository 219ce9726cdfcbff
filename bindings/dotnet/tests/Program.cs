// Runs each public method of the classes called ...Tests. The argument is the framework that
// Lanemath.dll should have been built for. package.sh builds and runs this.
using System.Reflection;
using System.Runtime.Versioning;
using Lanemath;

Equal(args[0], typeof(VectorOps).Assembly.GetCustomAttribute<TargetFrameworkAttribute>()?.FrameworkName);

MethodInfo[] tests = Assembly.GetExecutingAssembly().GetTypes()
    .Where(type => type.Name.EndsWith("Tests", StringComparison.Ordinal))
    .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static))
    .ToArray();
int failures = 0;
foreach (MethodInfo test in tests)
{
    try
    {
        test.Invoke(null, null);
    }
    catch (TargetInvocationException error)
    {
        failures++;
        Console.WriteLine($"FAILED {test.DeclaringType?.Name}.{test.Name}: {error.InnerException}");
    }
}
Console.WriteLine($"{args[0]}: {tests.Length - failures} of {tests.Length} tests passed");
return failures == 0 && tests.Length > 0 ? 0 : 1;
