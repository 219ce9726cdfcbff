using System.Runtime.InteropServices;
using System.Text;

namespace Lanemath.Native;

/// <summary>The native library's name, and its conventions for errors and text.</summary>
internal static unsafe class Library
{
    public const string Name = "liblanemath";

    /// <summary>The exports whose names end in A take multiples of this many floats.</summary>
    public const int Block = 4;

    private static readonly UTF8Encoding StrictUtf8 = new(false, throwOnInvalidBytes: true);

    public static void ThrowIfFailed(int status)
    {
        if (status != LANEMATH_OK)
        {
            Throw(status);
        }
    }

    public static string Decode(byte* text) => Marshal.PtrToStringUTF8((IntPtr)text)!;

    /// <summary>A C string. Null gives null, which pins as a null pointer.</summary>
    public static byte[]? Encode(string? text, string name)
    {
        if (text is not null && text.Contains('\0', StringComparison.Ordinal))
        {
            throw new ArgumentException($"{name} contains a null character.", name);
        }
        return text is null ? null : StrictUtf8.GetBytes(text + '\0');
    }

    private static void Throw(int status)
    {
        string message = Decode(lanemath_last_error());
        throw status switch
        {
            LANEMATH_INVALID_ARGUMENT => new ArgumentException(message),
            LANEMATH_UNSUPPORTED => new NotSupportedException(message),
            LANEMATH_OUT_OF_MEMORY => new InsufficientMemoryException(message),
            LANEMATH_IO_ERROR => new IOException(message),
            LANEMATH_BAD_FILE => new InvalidDataException(message),
            _ => new InvalidOperationException(message),
        };
    }
}
