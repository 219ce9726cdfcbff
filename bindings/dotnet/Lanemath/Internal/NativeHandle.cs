using System.Runtime.InteropServices;

namespace Lanemath.Internal;

/// <summary>Owns a native object, which outlives every call in progress.</summary>
internal sealed unsafe class NativeHandle<T> : SafeHandle
    where T : unmanaged
{
    private readonly Destroy _destroy;

    public NativeHandle(T* pointer, Destroy destroy) : base(IntPtr.Zero, ownsHandle: true)
    {
        _destroy = destroy;
        SetHandle((IntPtr)pointer);
    }

    public delegate void Destroy(T* pointer);

    public override bool IsInvalid => handle == IntPtr.Zero;

    /// <exception cref="ObjectDisposedException">The object is gone.</exception>
    public Lease Borrow()
    {
        bool added = false;
        DangerousAddRef(ref added);
        return new Lease(this);
    }

    protected override bool ReleaseHandle()
    {
        _destroy((T*)handle);
        return true;
    }

    public readonly ref struct Lease(NativeHandle<T> owner)
    {
        public T* Pointer => (T*)owner.handle;

        public void Dispose() => owner.DangerousRelease();
    }
}
